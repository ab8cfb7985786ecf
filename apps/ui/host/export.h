// The parts of `export` that have files of their own.
#pragma once

#include "apps/program/program.h"

// The text as RARS's SegmentWindow dump shows it, without the heading.
void export_rars_window(const Program *program);
