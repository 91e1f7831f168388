#pragma once

#include <memory>
#include <string>

#include "store/object/remover.h"

namespace howdah::object {

/// Copies that version of `from`, inside the server where that can be done; it blocks.
void copy(const std::shared_ptr<Session>& session, const Object& from, const std::string& to,
          bool overwrite);

/// `Store::rename`; it blocks. Without a Hierarchy it copies key by key, and removes each once its
/// copy is there: a failure leaves every file under one name or both.
void move(const std::shared_ptr<Session>& session, Remover& remover, const std::string& from,
          const std::string& to, bool overwrite);

}  // namespace howdah::object
