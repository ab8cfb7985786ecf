// Saving the kept text, for `save` and the editor.
#pragma once

// The name that a kept file is saved under unless another is given; NULL if it has none yet.
const char *save_default_name(int file);

// Writes a kept file to where `load` will find that name. Returns 0, or an ExitStatus after a
// diagnostic.
int save_file(int file, const char *name);
