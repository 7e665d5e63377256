#include "workload/tokenizer/curl.hpp"

#include <dlfcn.h>

#include <string>

#include "base/error.hpp"

namespace wattmark::workload::tokenizer {

const CurlFunctions& libcurl() {
  static const CurlFunctions functions = [] {
    void* library = ::dlopen("libcurl.so.4", RTLD_NOW);
    const auto find = [&]<class Function>(Function& function, const char* name) {
      function = library != nullptr ? reinterpret_cast<Function>(::dlsym(library, name)) : nullptr;
      if (function == nullptr)
        throw Failure(std::string("cannot load libcurl: ") + ::dlerror(), "install it (Debian: libcurl4)");
    };
    CurlFunctions found{};
    find(found.init, "curl_easy_init");
    find(found.cleanup, "curl_easy_cleanup");
    find(found.set, "curl_easy_setopt");
    find(found.perform, "curl_easy_perform");
    find(found.info, "curl_easy_getinfo");
    find(found.describe, "curl_easy_strerror");
    return found;
  }();
  return functions;
}

}  // namespace wattmark::workload::tokenizer
