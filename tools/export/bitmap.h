// The bitmap display as a PNG file.
#pragma once

#include "tools/link/link.h"

// Returns 0 or an ExitStatus.
int bitmap_save(Link *link, const char *path);
