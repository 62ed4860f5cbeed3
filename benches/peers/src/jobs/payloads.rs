//! What the packets carry, as a struct for each side.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use plain::Item;

pub trait Payload: DeserializeOwned + PartialEq + Serialize {
    type Theirs: DeserializeOwned + PartialEq + Serialize;

    fn ours() -> Self;
    fn theirs() -> Self::Theirs;
}

#[derive(Deserialize, PartialEq, Serialize)]
pub struct Chat {
    text: String,
    color: String,
    n: i32,
}

/// The values of [`crate::inputs::packet`].
impl Payload for Chat {
    type Theirs = Self;

    fn ours() -> Self {
        Self { text: "Hello there".into(), color: "gold".into(), n: 3 }
    }

    fn theirs() -> Self {
        Self::ours()
    }
}

/// Without an attribute, na_nbt wraps every element of a `Vec`.
macro_rules! item {
    ($side:ident $(, $list:meta)?) => {
        mod $side {
            use serde::{Deserialize, Serialize};

            /// An enchanted tool with a name.
            #[derive(Deserialize, PartialEq, Serialize)]
            #[serde(rename_all = "PascalCase")]
            pub struct Item {
                damage: i32,
                repair_cost: i32,
                #[serde(rename = "display")]
                display: Display,
                $(#[$list])?
                enchantments: Vec<Enchantment>,
            }

            #[derive(Deserialize, PartialEq, Serialize)]
            #[serde(rename_all = "PascalCase")]
            struct Display {
                name: String,
                $(#[$list])?
                lore: Vec<String>,
            }

            #[derive(Deserialize, PartialEq, Serialize)]
            struct Enchantment {
                id: String,
                lvl: i16,
            }

            pub fn item() -> Item {
                let enchantments = [("efficiency", 5), ("unbreaking", 3), ("fortune", 3), ("mending", 1)];
                let lore = [r#"{"text":"Found at bedrock"}"#, r#"{"text":"Do not lend","color":"red"}"#];
                Item {
                    damage: 112,
                    repair_cost: 7,
                    display: Display { name: r#"{"text":"Old Faithful"}"#.into(), lore: lore.map(String::from).into() },
                    enchantments: enchantments.map(|(id, lvl)| Enchantment { id: format!("minecraft:{id}"), lvl }).into(),
                }
            }
        }
    };
}

item!(plain);
item!(for_na_nbt, serde(with = "na_nbt::list"));

impl Payload for Item {
    type Theirs = for_na_nbt::Item;

    fn ours() -> Self {
        plain::item()
    }

    fn theirs() -> Self::Theirs {
        for_na_nbt::item()
    }
}
