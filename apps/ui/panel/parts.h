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

// For events: a number that changes when the picture does.
uint32_t bitmap_fingerprint(const Guest *guest, Display *display);

// clock.c: gives a new guest the clock that the command chose.
bool clock_choose(Guest *guest);

// parse.c
int hex_digit_of(int key); // or -1

// Reads "N LEVEL" for a pin, a button or a switch, or a keypad's "KEY". Returns NULL, or what was
// expected.
const char *input_parse(const Parts *parts, SignalKind kind, char *words, Signal *signal);

// inputs.c
int input_command(SignalKind kind, char *words);
void input_take_typed_keys(Guest *guest);
Pins input_held_pins(void); // as they would be in a new guest

// Makes guest->devices if need be. False, after saying why, if memory is full.
bool panel_need_devices(Guest *guest);

// events.c
bool events_are_wanted(void);
void events_send_signals(const Guest *guest, const SignalLog *log);
void events_send_changes(Guest *guest, bool now); // unless `now`, at most once a frame
void events_forget(void);                         // the guest is gone

// files.c: the commands `pins in` and `pins out`. A NULL path turns them off.
int script_command(const char *path);
int log_command(const char *path);
