#pragma once

#include <memory>

#include "store/object/session.h"
#include "store/reader.h"

namespace howdah::object {

/// Reads that version of the object, or gives `changed`. Contacts no server.
std::unique_ptr<Reader> make_reader(std::shared_ptr<Session> session, Object object);

}  // namespace howdah::object
