//! The `nbt!` macro.

/// Builds an [`NbtTag`](crate::NbtTag) in a syntax close to SNBT.
///
/// A value is a compound, a list, an array, or any expression that converts into a tag. A key is
/// a string literal, or an expression in parentheses. A list of several types becomes
/// [a mixed list](crate::NbtList::mixed).
///
/// ```
/// let count = 3;
/// let item = nbtkit::nbt!({
///     "id": "minecraft:diamond",
///     "count": count + 1,
///     "Pos": [0.5, 64.0, -3.5],
///     "UUID": [I; 1, 2, 3, 4],
///     "tag": { "Unbreakable": true },
/// });
/// assert_eq!(
///     item.to_string(),
///     r#"{id:"minecraft:diamond",count:4,Pos:[0.5d,64.0d,-3.5d],UUID:[I;1,2,3,4],tag:{Unbreakable:1b}}"#
/// );
/// ```
#[macro_export]
macro_rules! nbt {
    ({ $($key:tt : $value:tt),* $(,)? }) => {
        $crate::nbt!(@compound [$(($key, $crate::nbt!($value)))*])
    };
    ({ $($entries:tt)* }) => { $crate::nbt!(@compound [] $($entries)*) };
    ([B; $($value:expr),* $(,)?]) => { $crate::NbtTag::ByteArray(::std::vec![$($value),*]) };
    ([I; $($value:expr),* $(,)?]) => { $crate::NbtTag::IntArray(::std::vec![$($value),*]) };
    ([L; $($value:expr),* $(,)?]) => { $crate::NbtTag::LongArray(::std::vec![$($value),*]) };
    ([ $($value:tt),* $(,)? ]) => { $crate::nbt!(@list [$(($crate::nbt!($value)))*]) };
    ([ $($elements:tt)* ]) => { $crate::nbt!(@list [] $($elements)*) };

    (@compound []) => { $crate::NbtTag::Compound($crate::NbtCompound::new()) };
    (@compound [$(($key:expr, $value:expr))*]) => {{
        let mut compound = $crate::NbtCompound::new();
        $(#[allow(unused_parens)] compound.set($key, $value);)*
        $crate::NbtTag::Compound(compound)
    }};
    (@compound [$($done:tt)*] $key:tt : $value:tt $(, $($rest:tt)*)?) => {
        $crate::nbt!(@compound [$($done)* ($key, $crate::nbt!($value))] $($($rest)*)?)
    };
    (@compound [$($done:tt)*] $key:tt : $value:expr $(, $($rest:tt)*)?) => {
        $crate::nbt!(@compound [$($done)* ($key, $crate::nbt!($value))] $($($rest)*)?)
    };

    (@list [$(($value:expr))*]) => { $crate::NbtTag::List($crate::NbtList::mixed(::std::vec![$($value),*])) };
    (@list [$($done:tt)*] $value:tt $(, $($rest:tt)*)?) => {
        $crate::nbt!(@list [$($done)* ($crate::nbt!($value))] $($($rest)*)?)
    };
    (@list [$($done:tt)*] $value:expr $(, $($rest:tt)*)?) => {
        $crate::nbt!(@list [$($done)* ($crate::nbt!($value))] $($($rest)*)?)
    };

    ($value:expr) => { $crate::NbtTag::from($value) };
}
