// Where FPGRARS has its frames and its keyboard.
#pragma once

#include "apps/machines/devices/device.h"

#define FRAME_0 0xff000000u
#define FRAME_1 0xff100000u
#define KEYBOARD 0xff200000u
#define FRAME_SELECT 0xff200604u

enum { FRAME_WIDTH = 320, FRAME_HEIGHT = 240 };

extern const DeviceTable fpgrars_devices;
