#pragma once

#include <string_view>

#include "net/http.h"

namespace howdah::webhdfs {

/// The Error for a response that is no success, by the exception in its body. If the request was a
/// `change`, and a gateway may have passed it on before failing, that is `outcome_unknown`.
Error refusal(const net::HttpResponse& response, bool change);

/// Whether the server did not act because it does not know an operation or a parameter's value.
bool is_unknown_to_server(const Error& error);

template <class T>
bool is_unknown_to_server(const Result<T>& result) {
  return !result && is_unknown_to_server(result.error());
}

}  // namespace howdah::webhdfs
