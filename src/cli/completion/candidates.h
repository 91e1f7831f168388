#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace howdah::cli {

/// Is given whole words, each starting with the one that is being typed. One that ends in '/' is
/// not finished.
using Offer = std::function<void(const std::vector<std::string>&)>;

/// Offers what the last of `words` may become, from the commands' declarations; what needs a server
/// comes last. The program's name is not among them. Returns false, having offered nothing, if the
/// word is one of the user's own files, which the shell knows best.
bool offer_candidates(std::span<const std::string> words, const Offer& offer);

}  // namespace howdah::cli
