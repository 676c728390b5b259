//! Macros that take a declaration as the release had it, and compile only while it still holds.

use std::panic::{RefUnwindSafe, UnwindSafe};

/// The auto traits that a type keeps even if it holds an `io::Error` or a boxed trait object.
pub trait Threadsafe: Send + Sync + Unpin {}
impl<T: Send + Sync + Unpin> Threadsafe for T {}

/// Every auto trait.
pub trait Auto: Threadsafe + UnwindSafe + RefUnwindSafe {}
impl<T: Threadsafe + UnwindSafe + RefUnwindSafe> Auto for T {}

/// Calls a function with a tuple, where it returns an `impl Trait` and so has no pointer type that can be written.
pub trait Apply<Arguments, Output> {
    fn apply(self, arguments: Arguments) -> Output;
}

macro_rules! apply {
    ($($value:ident: $ty:ident),*) => {
        impl<F: FnOnce($($ty),*) -> R, R, $($ty),*> Apply<($($ty,)*), R> for F {
            fn apply(self, ($($value,)*): ($($ty,)*)) -> R {
                self($($value),*)
            }
        }
    };
}
apply!();
apply!(a: A);
apply!(a: A, b: B);
apply!(a: A, b: B, c: C);
apply!(a: A, b: B, c: C, d: D);

/// `Type: Bounds`.
macro_rules! implements {
    ($ty:ty: $($bounds:tt)+) => {
        const _: fn() = {
            fn check<T: $($bounds)+>() {}
            check::<$ty>
        };
    };
}

/// The types of constants, and the signatures of free functions.
macro_rules! items {
    ($($item:path: $ty:ty;)+) => { $(const _: $ty = $item;)+ };
}

/// Two names for one type.
macro_rules! aliases {
    ($($alias:ty = $ty:ty;)+) => { $(const _: fn($alias) -> $ty = std::convert::identity;)+ };
}

/// The fields of a struct. Unless it is marked `non_exhaustive`, one more is an error: "pattern requires `..`".
macro_rules! fields {
    (non_exhaustive $name:path { $($field:ident: $ty:ty),* $(,)? }) => {
        const _: fn($name) = |$name { $($field,)* .. }| { $(let _: $ty = $field;)* };
    };
    ($name:path { $($field:ident: $ty:ty),* $(,)? }) => {
        const _: fn($name) = |$name { $($field),* }| { $(let _: $ty = $field;)* };
    };
}

/// The variants of an enum. Unless it is marked `non_exhaustive`, one more is an error.
macro_rules! variants {
    (non_exhaustive $name:ty { $($variants:tt)+ }) => { variants!(@match $name { $($variants)+ } _ => {}); };
    (
        @match $name:ty { $($variant:ident $(($($part:ty),+))? $({ $($field:ident: $ty:ty),+ })?),+ $(,)? }
        $($other_arm:tt)*
    ) => {
        const _: fn($name) = |value| {
            type Enum = $name;
            match value {
                $(Enum::$variant $(($(variants!(@bind $part)),+))? $({ $($field),+ })? => {
                    // A tuple's fields have no names here, so its constructor pins their types.
                    let _: variants!(@constructor Enum $(($($part),+))?) =
                        Enum::$variant $({ $($field: { let typed: $ty = $field; typed }),+ })?;
                })+
                $($other_arm)*
            }
        };
    };
    (@bind $part:ty) => { _part };
    (@constructor $name:ident) => { $name };
    (@constructor $name:ident $parts:tt) => { fn $parts -> $name };
    ($name:ty { $($variants:tt)+ }) => { variants!(@match $name { $($variants)+ }); };
}

/// A type's constants and functions. An `async fn` has to give a future that is `Send`, unless it is marked `local`.
macro_rules! members {
    ($ty:ty { $($members:tt)+ }) => {
        const _: () = {
            // Gives `Self` its meaning.
            trait Members {
                fn check();
            }
            impl Members for $ty {
                fn check() {
                    members!(@each $($members)+);
                }
            }
        };
    };
    (@each) => {};
    (@each const $name:ident: $ty:ty; $($rest:tt)*) => {
        let _: $ty = const { Self::$name };
        members!(@each $($rest)*);
    };
    (@each async fn $name:ident $arguments:tt -> $output:ty; $($rest:tt)*) => {
        members!(@opaque $name $arguments dyn Future<Output = $output> + Send);
        members!(@each $($rest)*);
    };
    (@each local async fn $name:ident $arguments:tt -> $output:ty; $($rest:tt)*) => {
        members!(@opaque $name $arguments dyn Future<Output = $output>);
        members!(@each $($rest)*);
    };
    (@each fn $name:ident $arguments:tt -> impl $bound:path; $($rest:tt)*) => {
        members!(@opaque $name $arguments dyn $bound + Send + Sync + Unpin);
        members!(@each $($rest)*);
    };
    (@each fn $name:ident $arguments:tt $(-> $output:ty)?; $($rest:tt)*) => {
        let _: fn $arguments $(-> $output)? = Self::$name;
        members!(@each $($rest)*);
    };
    (@opaque $name:ident ($($argument:ty),*) $output:ty) => {
        let _ = |arguments: ($($argument,)*)| {
            let _: &$output = &crate::pins::Apply::apply(Self::$name, arguments);
        };
    };
}
