// The kept text, for the commands of other folders.
#pragma once

// `list` for a text that does not assemble: "[[FILE:]LINE [N]]". Returns 0 or an ExitStatus.
int text_command_list(char *arguments);
