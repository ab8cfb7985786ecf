// The RP2350's 12-bit ADC. Inputs 0 to 3 are GPIO 26 to 29, and input 4 is the temperature sensor.
// A single conversion takes no time.
#include "apps/machines/peripherals/fifo.h"
#include "apps/machines/peripherals/wave.h"
#include "apps/machines/pico2/rp2350.h"

#define ADC_REGISTERS(ONE, MANY)                                                                   \
    ONE(CS, 0x00, 0x1fff00b, 0, PLAIN)                                                             \
    ONE(RESULT, 0x04, 0, 0, PLAIN)                                                                 \
    ONE(FCS, 0x08, 0xf00000f, 0, PLAIN)                                                            \
    ONE(FIFO, 0x0c, 0, 0, LOAD_ACTS)                                                               \
    ONE(DIV, 0x10, 0xffffff, 0, PLAIN)                                                             \
    ONE(INTR, 0x14, 0, 0, PLAIN)                                                                   \
    ONE(INTE, 0x18, 1, 0, PLAIN)                                                                   \
    ONE(INTF, 0x1c, 1, 0, PLAIN)                                                                   \
    ONE(INTS, 0x20, 0, 0, PLAIN)
REGISTERS(adc, ADC_REGISTERS);

enum { CS_ON = 1, CS_SENSOR_ON = 2, CS_START_ONCE = 4, CS_START_MANY = 8, CS_READY = 1 << 8 };
enum { INPUT_SHIFT = 12, INPUT_BITS = 0xf << INPUT_SHIFT, ROUND_ROBIN_SHIFT = 16 };
enum { FCS_ON = 1, FCS_BYTES = 2, FCS_EMPTY = 1 << 8, FCS_FULL = 1 << 9 };
enum { FCS_UNDER = 1 << 10, FCS_OVER = 1 << 11, LEVEL_SHIFT = 16, THRESHOLD_SHIFT = 24 };
enum { INPUTS = 5, SENSOR = 4, SENSOR_MILLIVOLTS_AT_27_C = 706, FULL_SCALE = 4096 };
enum { DEPTH = 8, ADC_MHZ = 48, CONVERSION_CYCLES = 96 };

typedef struct Adc {
    uint32_t words[adc_WORDS];
    Fifo results;
    uint32_t errors; // FCS_UNDER and FCS_OVER
    uint32_t cycles; // towards the next free-running conversion
    uint64_t seen_us;
} Adc;

static uint32_t millivolts(Guest *guest, const Adc *adc, unsigned input) {
    if (input < SENSOR)
        return pins_read_millivolts(guest, FIRST_ADC_PIN + input);
    return adc->words[CS] & CS_SENSOR_ON ? SENSOR_MILLIVOLTS_AT_27_C : 0;
}

static void choose_next_input(uint32_t *cs, unsigned input) {
    uint32_t taking_turns = *cs >> ROUND_ROBIN_SHIFT & ((1u << INPUTS) - 1);
    uint32_t later = taking_turns & -(2u << input);
    if (taking_turns)
        *cs = (*cs & ~INPUT_BITS) | __builtin_ctz(later ? later : taking_turns) << INPUT_SHIFT;
}

static void convert(Guest *guest, Adc *adc) {
    uint32_t *words = adc->words;
    unsigned input = (words[CS] & INPUT_BITS) >> INPUT_SHIFT;
    uint32_t result = millivolts(guest, adc, input) * FULL_SCALE / SUPPLY_MILLIVOLTS;
    words[RESULT] = MIN_OF(result, FULL_SCALE - 1u);
    uint32_t entry = words[FCS] & FCS_BYTES ? words[RESULT] >> 4 : words[RESULT];
    if (words[FCS] & FCS_ON && !fifo_put(&adc->results, DEPTH, entry))
        adc->errors |= FCS_OVER;
    choose_next_input(&words[CS], input);
}

static uint32_t raw_interrupt(const Adc *adc) {
    uint32_t threshold = adc->words[FCS] >> THRESHOLD_SHIFT;
    return adc->words[FCS] & FCS_ON && adc->results.count >= threshold ? 1 : 0;
}

static uint32_t interrupt(const Adc *adc) {
    return (raw_interrupt(adc) & adc->words[INTE]) | adc->words[INTF];
}

static void run_freely(Guest *guest, Adc *adc, uint64_t cycles, Outlook *outlook) {
    uint32_t period = MAX_OF((adc->words[DIV] >> 8) + 1, (uint32_t)CONVERSION_CYCLES);
    uint64_t due = (adc->cycles + cycles) / period;
    adc->cycles = (uint32_t)((adc->cycles + cycles) % period);
    // More than overflow the queue would change nothing.
    for (due = MIN_OF(due, DEPTH + 1u); due; due--)
        convert(guest, adc);
    if (adc->words[INTE] && !interrupt(adc))
        expect_after_cycles(guest, outlook, period - adc->cycles, ADC_MHZ);
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook) {
    Adc *adc = unit->state;
    uint64_t cycles = cycles_since(guest, &adc->seen_us, ADC_MHZ);
    if (adc->words[CS] & CS_ON && adc->words[CS] & CS_START_MANY)
        run_freely(guest, adc, cycles, outlook);
    device_set_line(guest, unit->device->line, interrupt(adc));
}

static uint32_t value(const Guest *guest UNUSED, const Touch *touch) {
    const Adc *adc = touch->access->state;
    uint32_t level = adc->results.count;
    switch (touch->id) {
    case CS: return adc->words[CS] | (adc->words[CS] & CS_ON ? CS_READY : 0);
    case FCS:
        return adc->words[FCS] | adc->errors | level << LEVEL_SHIFT | (level ? 0 : FCS_EMPTY) |
               (level == DEPTH ? FCS_FULL : 0);
    case FIFO: return fifo_first(&adc->results);
    case INTR: return raw_interrupt(adc);
    case INTS: return interrupt(adc);
    default: return stored_word(touch);
    }
}

static void after_load(Guest *guest UNUSED, const Touch *touch) {
    Adc *adc = touch->access->state;
    if (!adc->results.count)
        adc->errors |= FCS_UNDER;
    fifo_drop(&adc->results);
}

static void after_store(Guest *guest, const Touch *touch) {
    Adc *adc = touch->access->state;
    if (touch->id == FCS)
        adc->errors &= ~touch->access->value;
    if (touch->id != CS || !(touch->stored & (CS_START_ONCE | CS_START_MANY)))
        return;
    if (!(touch->stored & CS_ON))
        device_note(guest, touch->access, "starts no conversion while its bit 0 (EN) is clear");
    else if (touch->stored & CS_START_ONCE)
        convert(guest, adc);
}

const Block rp2350_adc = {BLOCK(adc, Adc), .model.uses = USES_TIMER, .model.update = update,
                          .value = value,  .after_load = after_load, .after_store = after_store};
