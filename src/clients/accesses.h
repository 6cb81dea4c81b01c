/* The reads, writes and calls through a pointer, as written in the source. */
#ifndef WHITHER_CLIENTS_ACCESSES_H
#define WHITHER_CLIENTS_ACCESSES_H

#include "facts/facts.h"

typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_CALL
} AccessKind;

typedef struct {
    IrValue inst, address;
    uint32_t operand; /* Which one the address is. */
    AccessKind kind;
    uint64_t size; /* Bytes; zero if not known. */
} Access;

typedef VEC(Access) Accesses;

/* By the operand that is the address, whether or not the source wrote a pointer there. */
Access access_at(const IrProgram *program, IrValue inst, uint32_t operand);

/* Those that can be reached, in the order of the program's instructions. */
Accesses accesses_list(const Facts *facts);

const TargetSet *access_targets(Facts *facts, const Access *access);
const char *access_kind_name(AccessKind kind);

#endif
