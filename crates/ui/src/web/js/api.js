// What `documents.rs` may call. It runs the reader's files as the body of one function, and keeps this object.

const api = {
  read,
  isStill,
  beginPicture,
  isAsPictured,
  shownText,
  placesOfText,
  nodeOf,
  aim,
  confirmAim,
  dropPoint,
  throughFrame,
  reveal,
  scrollToEdge,
  prepareTyping,
  typedValue,
  isFileField,
  giveFocus,
  setPicker,
  approachOption,
  completeOption,
};
