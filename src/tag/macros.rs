//! The `nbt!` macro.

/// Builds an [`NbtTag`](crate::NbtTag) in a syntax close to SNBT.
///
/// A value is a compound, a list, an array, or any expression that converts into a tag. A key is
/// a string literal, or an expression in parentheses.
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
///
/// The elements of a list have one type, and this does not compile:
///
/// ```compile_fail,E0277
/// nbtkit::nbt!({ "Pos": [0.5, 64, 0.5] });
/// ```
///
/// Nor does this:
///
/// ```compile_fail,E0277
/// nbtkit::nbt!([{ "text": "a" }, "b"]);
/// ```
///
/// Ask for [a mixed list](crate::NbtList::mixed) with `mixed;`:
///
/// ```
/// let parts = nbtkit::nbt!([mixed; { "text": "a" }, "b"]);
/// assert_eq!(parts, nbtkit::nbt!([{ "text": "a" }, { "": "b" }]));
/// ```
///
/// # Panics
///
/// If a list without `mixed;` has two types that the compiler cannot see, because an element is an
/// `NbtTag` or a type of your own. `NbtList::try_from` gives an error instead.
#[macro_export]
macro_rules! nbt {
    ({ $($key:tt : $value:tt),* $(,)? }) => {
        $crate::nbt!(@compound [$(($key, $crate::nbt!($value)))*])
    };
    ({ $($entries:tt)* }) => { $crate::nbt!(@compound [] $($entries)*) };
    ([B; $($value:expr),* $(,)?]) => { $crate::NbtTag::ByteArray(::std::vec![$($value),*]) };
    ([I; $($value:expr),* $(,)?]) => { $crate::NbtTag::IntArray(::std::vec![$($value),*]) };
    ([L; $($value:expr),* $(,)?]) => { $crate::NbtTag::LongArray(::std::vec![$($value),*]) };
    ([mixed; $($value:tt),* $(,)?]) => { $crate::nbt!(@list mixed [$($value)*]) };
    ([mixed; $($elements:tt)*]) => { $crate::nbt!(@list mixed [] $($elements)*) };
    ([ $($value:tt),* $(,)? ]) => { $crate::nbt!(@list uniform [$($value)*]) };
    ([ $($elements:tt)* ]) => { $crate::nbt!(@list uniform [] $($elements)*) };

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

    (@list mixed [$($value:tt)*]) => {
        $crate::NbtTag::List($crate::NbtList::mixed(::std::vec![$($crate::nbt!($value)),*]))
    };
    (@list uniform [$($value:tt)*]) => {{
        #[allow(unused_imports)]
        use $crate::snbt::__macro_lists::Untyped as _;
        $crate::snbt::__macro_lists::Elements::with_capacity(<[()]>::len(&[$($crate::nbt!(@unit $value)),*]))
            $(.and($crate::nbt!(@element $value)))*
            .finish()
    }};
    (@list $mode:ident [$($done:tt)*] $value:tt $(, $($rest:tt)*)?) => {
        $crate::nbt!(@list $mode [$($done)* $value] $($($rest)*)?)
    };
    (@list $mode:ident [$($done:tt)*] $value:expr $(, $($rest:tt)*)?) => {
        $crate::nbt!(@list $mode [$($done)* $value] $($($rest)*)?)
    };

    (@unit $value:tt) => { () };
    (@element { $($entries:tt)* }) => {
        $crate::snbt::__macro_lists::Element::<$crate::NbtCompound>::new($crate::nbt!({ $($entries)* }))
    };
    (@element [B; $($value:tt)*]) => {
        $crate::snbt::__macro_lists::Element::<::std::vec::Vec<i8>>::new($crate::nbt!([B; $($value)*]))
    };
    (@element [I; $($value:tt)*]) => {
        $crate::snbt::__macro_lists::Element::<::std::vec::Vec<i32>>::new($crate::nbt!([I; $($value)*]))
    };
    (@element [L; $($value:tt)*]) => {
        $crate::snbt::__macro_lists::Element::<::std::vec::Vec<i64>>::new($crate::nbt!([L; $($value)*]))
    };
    (@element [$($elements:tt)*]) => {
        $crate::snbt::__macro_lists::Element::<$crate::NbtList>::new($crate::nbt!([$($elements)*]))
    };
    (@element $value:expr) => { $crate::snbt::__macro_lists::Expression($value).element() };

    ($value:expr) => { $crate::NbtTag::from($value) };
}
