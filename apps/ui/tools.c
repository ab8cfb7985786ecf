// Every tool, in the order that their hooks run.
#include "apps/ui/commands.h"

extern const Tool tool_host, tool_check, tool_debugger, tool_profile, tool_view, tool_analysis_text,
    tool_bitmap, tool_clock, tool_pin_files, tool_inputs, tool_pins, tool_screen, tool_timing,
    tool_terminal;

const Tool *const shell_tools[] = {
    &tool_check,  &tool_debugger, &tool_profile,   &tool_view,   &tool_analysis_text,
    &tool_bitmap, &tool_clock,    &tool_pin_files, &tool_inputs, &tool_pins,
    &tool_screen, &tool_timing,   &tool_terminal,  &tool_host,   NULL,
};
