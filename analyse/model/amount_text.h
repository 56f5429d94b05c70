/* amount_text.h - spells an amount with its unit, for notes and for the reports that people read. */
#ifndef ANALYSE_MODEL_AMOUNT_TEXT_H
#define ANALYSE_MODEL_AMOUNT_TEXT_H

#include "analyse/base/text.h"
#include "analyse/model/records.h"

/* Spells an amount to three digits, with its unit and no blank: 350ms, 1.25s, 12.0MiB. Counts are whole. */
struct number_text amount_text(enum unit unit, double amount);

#endif
