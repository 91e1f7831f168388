#pragma once

#include "howdah/write.h"
#include "ops/copy/copier.h"
#include "ops/write/targets.h"

namespace howdah::writing {

/// `write`, `write_stream`: one body. `headers` fill the template of its path.
WriteResult write_body(const Resolver& resolve, const WriteOptions& options, std::string_view body,
                       const OnBytes& on_bytes = {}, const Message& headers = {});
WriteResult write_input(const Resolver& resolve, const WriteOptions& options, int fd,
                        const OnBytes& on_bytes = {}, const Message& headers = {});

}  // namespace howdah::writing
