/* Constants that are set after the build, so that `deps` must take them for inputs. */
#ifndef WHITHER_CLI_CALIBRATION_H
#define WHITHER_CLI_CALIBRATION_H

#include "front/front.h"

/* Makes the first load keep every constant, also those that the code does not need. */
void calibration_prepare(FrontOptions *options);

/* Loads the program again, with the constants that the patterns name as plain variables. */
IrProgram *calibration_load(const IrProgram *first, const FrontOptions *options, char **patterns,
                            GError **error);

#endif
