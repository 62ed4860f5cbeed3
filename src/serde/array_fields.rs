//! The attributes that keep a plain sequence an array.

macro_rules! array_fields {
    ($($module:ident $kind:ident $signed:ident $unsigned:ident $letter:ident;)*) => {$(
        #[doc = concat!(
            "For `#[serde(with = \"nbtkit::serde::", stringify!($module), "\")]` on a `Vec`, a slice, an array or a ",
            "tuple of `", stringify!($signed), "` or `", stringify!($unsigned), "`, or on an `Option` of one.\n\n",
            "It writes a tag of type ", stringify!($kind), ", and reads as [`list`](crate::serde::list) does.\n\n",
            "```\n",
            "#[derive(serde::Deserialize, serde::Serialize)]\n",
            "struct Pair {\n",
            "    #[serde(with = \"nbtkit::serde::", stringify!($module), "\")]\n",
            "    both: [", stringify!($signed), "; 2],\n",
            "}\n\n",
            "let tag = nbtkit::nbt!({ \"both\": [", stringify!($letter), "; 1, 2] });\n",
            "assert_eq!(nbtkit::serde::to_tag(&nbtkit::serde::from_node::<Pair>(&tag)?)?, tag);\n",
            "# Ok::<(), nbtkit::Error>(())\n",
            "```",
        )]
        pub mod $module {
            use serde::{Serialize, Serializer};

            pub use crate::serde::convert::deserialize;

            /// Writes the array. Other formats get the plain sequence.
            pub fn serialize<T: Serialize + ?Sized, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
                let kind = crate::kind::TagKind::$kind;
                serializer.serialize_newtype_struct(crate::serde::exact::PACKED[usize::from(kind.id())], value)
            }
        }
    )*};
}

array_fields! {
    byte_array ByteArray i8 u8 B;
    int_array IntArray i32 u32 I;
    long_array LongArray i64 u64 L;
}
