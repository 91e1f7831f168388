// Between hadoop/block.h and its wire form. What is filled in refers to the source's strings.
#pragma once

#include "blocks.upb.h"
#include "hadoop/block.h"
#include "hadoop/wire/arena.h"

namespace howdah::hadoop {

void fill(wire_Block* out, const Block& block);
void fill(wire_Token* out, const Token& token);
void fill(wire_NodeAddress* out, const Replica& replica);
void fill(wire_Node* out, const Replica& replica, const Arena& arena);
void fill(wire_LocatedBlock* out, const LocatedBlock& located, const Arena& arena);

Token from_wire(const wire_Token* token);
LocatedBlock from_wire(const wire_LocatedBlock* located);

}  // namespace howdah::hadoop
