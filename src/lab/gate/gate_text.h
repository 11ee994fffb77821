/* The gate's findings, for programs and for people. */
#pragma once

#include "lab/gate/noise_gate.h"
#include "schema/builder.h"

/* Fills in the JSON object `gate` of docs/golden-tests.md. */
void kr_gate_to_json(const kr_gate *gate, kr_builder *builder, cJSON *object);

/* Prints the sentence that says what the gate could have detected, without a full stop. */
void kr_gate_print_sensitivity(const kr_gate *gate, FILE *stream);

/* Prints the sentence on the gate's worst square, without a full stop. */
void kr_gate_print_worst(const kr_gate *gate, FILE *stream);

/* The number of the gate's findings: its missing channels, and then its failed squares. */
size_t kr_gate_finding_count(const kr_gate *gate);

/* Whether no earlier finding is about the same layer. */
bool kr_gate_is_first_of_layer(const kr_gate *gate, size_t finding);

/* A sentence on a finding, in `arena`; or NULL if memory runs out. */
const char *kr_gate_describe_finding(const kr_gate *gate, size_t finding, kr_arena *arena);
