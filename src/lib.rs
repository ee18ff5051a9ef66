#![allow(dead_code)]
mod device; mod encoder; mod error; mod math; mod photo; mod progress; mod store; mod catalog; mod classifier; mod representation; pub mod schema; mod optimiser;
pub use device::*; pub use encoder::*; pub use error::*; pub use photo::*; pub use catalog::*; pub use classifier::*; pub use representation::*;
