#pragma once

#include "howdah/write.h"
#include "ops/copy/copier.h"
#include "ops/write/targets.h"

namespace howdah::writing {

/// `write`, `write_stream`: one body.
WriteResult write_body(const Resolver& resolve, const WriteOptions& options, std::string_view body,
                       const OnBytes& on_bytes = {});
WriteResult write_input(const Resolver& resolve, const WriteOptions& options, int fd,
                        const OnBytes& on_bytes = {});

}  // namespace howdah::writing
