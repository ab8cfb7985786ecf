// The devices' registers, and the signals that go in and out of them. The panel reads all of this.
#pragma once

#include "apps/machines/devices/devices.h"
#include "kernel/limits.h"

// A bit of Registers.used. A device comes into use when the program first touches it.
enum {
    USES_MTIME = 1 << 0,
    USES_KEYBOARD = 1 << 1,
    USES_TIMER = 1 << 2,
    USES_DIGITS = 1 << 3,
    USES_KEYPAD = 1 << 4,
    USES_PINS = 1 << 5,
    USES_LEDS = 1 << 6,
    USES_BUTTONS = 1 << 7,
    USES_LCD = 1 << 8,
    USES_PIN_INPUTS = 1 << 9,
};

typedef struct MachineTimer {
    uint64_t offset; // mtime less the clock
    uint64_t compare;
} MachineTimer;

// Standard input and output: RARS's keyboard and display, and the Jim machine's UART.
typedef struct Terminal {
    uint64_t key_due;     // the step from which the next key may be typed
    uint64_t display_due; // the step at which the last character has gone
    uint32_t shown;
    uint8_t key, idle_looks;
    bool key_ready, key_interrupts, found_empty, input_ended;
    bool display_busy, display_interrupts;
} Terminal;

typedef struct Pins {
    uint32_t outputs, driven;       // the guest's side
    uint32_t forced, forced_levels; // set from the prompt or a script
    uint32_t board_levels;
    uint32_t levels; // the result
    uint32_t on_rise, on_fall, pending;
} Pins;

typedef struct TimerTool {
    uint64_t compare_ms;
    bool armed;
} TimerTool;

typedef struct DigitalLab {
    uint64_t counter_due;
    uint16_t digits; // the right one is the low byte
    uint8_t row, counter, code;
    bool key_unseen; // M-mode's interrupt line
} DigitalLab;

enum { LCD_COLUMNS = 16, LCD_LINE_BYTES = 40 };

typedef struct Lcd {
    uint8_t text[2 * LCD_LINE_BYTES], patterns[64];
    uint8_t bus, control;
    uint8_t cursor; // an index into text or patterns
    uint8_t shift;
    bool in_patterns, backwards, shifts, off;
} Lcd;

typedef struct JimTimer {
    uint64_t counted_us;
    uint32_t count, limit, control;
} JimTimer;

typedef struct Controller {
    uint32_t inputs, enabled, by_edge, edges;
} Controller;

enum { KEYPAD_NONE = 16, JIM_BUTTONS = 4 };

typedef struct Registers {
    uint16_t used;
    uint8_t keypad; // the key that is down
    uint8_t buttons;
    uint32_t script_position;
    MachineTimer mtime;
    Terminal terminal;
    Pins pins;
    union {
        struct {
            TimerTool timer_tool;
            DigitalLab lab;
        };
        struct {
            JimTimer timer;
            Controller controller;
            uint32_t pin_function, led_source;
            uint8_t leds;
            Lcd lcd;
        };
    };
} Registers;

typedef enum {
    // Inputs
    SIGNAL_PIN,    // `index` goes to `value`: 0, 1 or PIN_FREE
    SIGNAL_BUTTON, // the same, from 0
    SIGNAL_KEYPAD,
    // Outputs
    SIGNAL_DRIVEN, // the pins that are driven high
    SIGNAL_DIGITS,
    SIGNAL_LEDS,
} SignalKind;

enum { PIN_FREE = 2 };

typedef struct Signal {
    uint64_t at_us;
    uint32_t value;
    uint8_t kind, index;
} Signal;

// The guest stops for the panel to empty this. One instruction adds at most one signal.
typedef struct SignalLog {
    uint32_t count;
    Signal signals[BY_RAM(4, 64, 1024)];
} SignalLog;

typedef struct Devices {
    Registers registers; // first, for history
    Buffer script;       // input Signals in order of time
    SignalLog *log;      // or NULL
    Buffer memory;       // RARS's device segment is plain memory wherever no register is
    bool all_memory;     // the bitmap lies there, and hides the registers
    bool disturbed;      // a person or a real pin has changed an input
    uint32_t stride;     // instructions between looks at the real clock
    uint64_t looked_at_tick, looked_at_step;
} Devices;

static inline uint32_t with_bit(uint32_t bits, unsigned index, bool set) {
    return (bits & ~(1u << index)) | (uint32_t)set << index;
}

// Applies an input now. Safe outside the sandbox.
void devices_input(Guest *guest, const Signal *signal);

// What the LCD shows on one of its two lines, as character codes.
void lcd_visible_line(const Lcd *lcd, unsigned line, uint8_t codes[LCD_COLUMNS]);
