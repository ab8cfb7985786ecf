// The devices of the Jim machine.
#pragma once

#include "apps/machines/devices/device.h"

extern const DeviceTable jim_devices;
extern const DeviceModel jim_timer, jim_lcd;

// The inputs of its interrupt controller.
enum { LINE_TIMER = 4, LINE_BUTTONS = 5, LINE_CAN_SEND = 8, LINE_RECEIVED = 9 };

enum { LCD_COLUMNS = 16 };

// What the LCD shows on one of its two lines, as character codes.
void lcd_visible_line(const Guest *guest, unsigned line, uint8_t codes[LCD_COLUMNS]);
