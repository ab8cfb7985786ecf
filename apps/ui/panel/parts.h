// What the panel's files share.
#pragma once

#include "apps/machines/devices/bench.h"
#include "apps/ui/panel/panel.h"

// draw.c
void panel_print(const Guest *guest, unsigned columns, unsigned rows);
void panel_send_values(const Guest *guest);

// bitmap.c: as panel_height and panel_print_line, for the bitmap alone.
bool bitmap_is_on(const Guest *guest);
unsigned bitmap_height(const Guest *guest, unsigned columns, unsigned rows);
unsigned bitmap_print_line(const Guest *guest, unsigned columns, unsigned rows, unsigned line);

// clock.c: gives a new guest the clock that the command chose.
bool clock_choose(Guest *guest);

// inputs.c
// Reads "N LEVEL" for a pin, a button or a switch, or a keypad's "KEY". Returns NULL, or what was
// expected.
const char *input_parse(const Parts *parts, SignalKind kind, char *words, Signal *signal);
int input_command(SignalKind kind, char *words);
void input_take_typed_keys(Guest *guest);
Pins input_held_pins(void); // as they would be in a new guest

// Makes guest->devices if need be. False, after saying why, if memory is full.
bool panel_need_devices(Guest *guest);

// files.c: the commands `pins in` and `pins out`. A NULL path turns them off.
int script_command(const char *path);
int log_command(const char *path);
