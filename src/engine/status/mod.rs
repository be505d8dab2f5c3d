//! Says how a target stands: its state, its fragments as text, and what keeps them from working.
//! It reports the comparison that a sync or a refresh would act on, and judges nothing itself.

mod advice;
mod losses;
mod own;
mod parts;
mod printout;
mod state;
mod unconfirmed;
mod view;

pub use advice::{advice, guards_lost_in_subfolders, obstacles};
pub use losses::{Extent, Loss, losses};
pub use printout::Printout;
pub use state::{PartStatus, State, Status};
pub use unconfirmed::unconfirmed;
pub use view::View;
