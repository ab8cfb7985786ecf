// The models of the devices in the DE1-SoC Computer with Nios V.
#pragma once

#include "apps/machines/peripherals/block.h"

enum { DE1SOC_MHZ = 100, PIXEL_BUFFER = 0x08000000, SCREEN_WIDTH = 320, SCREEN_HEIGHT = 240 };

extern const Block de1soc_leds, de1soc_digits, de1soc_switches, de1soc_keys, de1soc_header;
extern const Block de1soc_timer, de1soc_uart, de1soc_keyboard, de1soc_video, de1soc_audio;
extern const Block de1soc_adc, de1soc_resampler;
extern const DeviceModel de1soc_characters;
