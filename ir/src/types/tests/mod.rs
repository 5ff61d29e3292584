mod declarations;
mod limits;
mod literals;
mod matching;
mod reader;
mod recorded;
