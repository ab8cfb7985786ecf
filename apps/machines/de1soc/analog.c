// The DE1-SoC's analog ports: the ADC, and an audio port that takes samples and plays nothing.
#include "apps/machines/de1soc/de1soc.h"

enum { ROOM_FOR_128_SAMPLES = 0x8080 };

#define AUDIO_REGISTERS(ONE, MANY)                                                                 \
    ONE(FIFOSPACE, 0x4, 0, (uint32_t)ROOM_FOR_128_SAMPLES << 16, PLAIN)                            \
    ONE(LEFTDATA, 0x8, 0, 0, NOT_MODELLED)                                                         \
    ONE(RIGHTDATA, 0xc, 0, 0, NOT_MODELLED)                                                        \
    ONE(CONTROL, 0x0, 0, 0, NOT_MODELLED)
REGISTERS(audio, AUDIO_REGISTERS);

const Block de1soc_audio = {BLOCK(audio, uint32_t[audio_WORDS])};

#define ADC_REGISTERS(ONE, MANY) MANY(CHANNEL, "CH%u", 0, 8, 4, 0, 0, PLAIN)
REGISTERS(adc, ADC_REGISTERS);

enum { REFRESHED = 1 << 15, LARGEST = 0xfff };

typedef struct Adc {
    uint32_t words[adc_WORDS];
    uint16_t results[ANALOG_PINS];
    bool continuous;
} Adc;

// Channel n measures pin n, one step for each millivolt.
static void convert(Guest *guest, Adc *adc) {
    for (unsigned pin = 0; pin < ANALOG_PINS; pin++) {
        uint32_t millivolts = pins_read_millivolts(guest, pin);
        adc->results[pin] = (uint16_t)MIN_OF(millivolts, (uint32_t)LARGEST);
    }
}

static uint32_t value(const Guest *guest UNUSED, const Touch *touch) {
    const Adc *adc = touch->access->state;
    uint32_t result = touch->index < ANALOG_PINS ? adc->results[touch->index] : 0;
    return adc->continuous ? result | REFRESHED : result;
}

static void before_load(Guest *guest, const Touch *touch) {
    Adc *adc = touch->access->state;
    if (adc->continuous)
        convert(guest, adc);
}

// A store to channel 0 converts once, and one to channel 1 turns converting all the time on or off.
static void after_store(Guest *guest, const Touch *touch) {
    Adc *adc = touch->access->state;
    if (touch->index == 0)
        convert(guest, adc);
    else if (touch->index == 1)
        adc->continuous = touch->stored & 1;
}

const Block de1soc_adc = {BLOCK(adc, Adc), .value = value, .before_load = before_load,
                          .after_store = after_store};
