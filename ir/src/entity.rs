//! Index types: each kind of entity is a `u32` of its own type, with its data in side tables.

/// Declares an index type.
macro_rules! entity {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// The entity at this position of its table.
            pub const fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            /// The position in its table.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

pub(crate) use entity;
