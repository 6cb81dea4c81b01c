/* Floats that <math.h> has bounded, on their way into integers. */
/* Fails with: nan 0, 1e12 0 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

static float smoothed, blended;
static char rings[16];

static void use_reading(double reading)
{
    printf("%d\n", (int8_t)fmin(fmax(reading, -100), 100)); //@ safe narrowing
    if (isfinite(reading) && fabs(reading) < 30000) {
        printf("%d\n", (int16_t)round(reading)); //@ safe narrowing
    }
    if (!(fabs(reading) > 100)) {
        printf("%d\n", (int8_t)reading); //@ bug narrowing
    }
    printf("%d\n", (int16_t)sqrt(reading)); //@ bug narrowing
}

static void use_sample(int sample)
{
    int dx = sample % 100 - 50;
    rings[(int)sqrt(sample % 256)] = 1;                         //@ safe out-of-bounds
    printf("%d\n", (uint8_t)sqrt(dx * dx + 9));                 //@ safe narrowing
    printf("%d\n", (int16_t)(sin(sample * 0.01) * 32767));      //@ safe narrowing
    printf("%d\n", (uint8_t)(pow(sample / 4096.0, 2.2) * 255)); //@ safe narrowing
    smoothed = 0.9F * smoothed + 0.1F * (float)sample;
    blended += 0.25F * ((float)sample - blended);
    printf("%d %d\n", (uint16_t)smoothed, (uint16_t)blended); //@ safe narrowing
}

static void use_axes(int16_t x, uint8_t y)
{
    printf("%d\n", (uint16_t)sqrtf((float)x * (float)+x + (float)y * (float)+y)); //@ safe narrowing
    printf("%d\n", (uint16_t)sqrtf((float)x * (float)(uint16_t)x));               //@ bug narrowing
}

int main(void)
{
    double reading;
    int sample;
    while (scanf("%lf %d", &reading, &sample) == 2 && sample >= 0 && sample < 4096) {
        use_reading(reading);
        use_sample(sample);
        use_axes((int16_t)(sample - 100), (uint8_t)sample);
    }
    return 0;
}
