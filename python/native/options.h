// From Python's keywords to an operation's options, by the declaration that the command uses.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/secrets.h"
#include "howdah/client.h"
#include "ops/options/binding.h"
#include "values.h"

namespace howdah::python {

/// Throws TypeError for a keyword that is not declared and for a value of the wrong type. None is
/// the same as leaving a keyword out.
OptionValues option_values(const std::vector<OptionSpec>& specs, const nb::dict& keywords);

/// Each option that has a keyword, as its keyword, Python type and help.
nb::list describe(const std::vector<OptionSpec>& specs);

/// What a `howdah.Client` is.
struct Session {
  explicit Session(const nb::dict& keywords);

  /// For finding secrets in.
  std::vector<std::string> texts;
  Client client;
};

/// One call's options, and the secrets among them and the client's.
template <class Options>
struct Request {
  Client client;
  Options options;
  cli::Secrets secrets;

  /// Gives what `work` returns. What it throws shows no secret.
  template <class Work>
  auto run(const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      throw secrets.hide(error);
    }
  }
};

/// `others` and all the texts of `values`.
std::vector<std::string> with_texts(std::vector<std::string> others, const OptionValues& values);

template <class Options>
Request<Options> make_request(const Session& session, const Declaration<Options>& declaration,
                              const nb::dict& keywords) {
  const OptionValues values = option_values(declaration.specs(), keywords);
  Request<Options> request{.client = session.client,
                           .secrets = cli::Secrets(with_texts(session.texts, values))};
  request.options = request.run([&] { return Binding(declaration, values, false).options(); });
  return request;
}

template <class Options>
Options bind_options(const Declaration<Options>& declaration, const nb::dict& keywords) {
  return Binding(declaration, option_values(declaration.specs(), keywords), false).options();
}

}  // namespace howdah::python
