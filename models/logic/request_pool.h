#pragma once

#include <memory>
#include <vector>

#include "models/logic/request.h"

namespace smemsim {

/// Grows to the most requests that are ever in flight, and then allocates no more.
class RequestPool {
 public:
  Request* take() {
    if (free_.empty()) return all_.emplace_back(std::make_unique<Request>()).get();
    Request* const request = free_.back();
    free_.pop_back();
    return request;
  }
  void give_back(Request* request) { free_.push_back(request); }

 private:
  std::vector<std::unique_ptr<Request>> all_;
  std::vector<Request*> free_;
};

}  // namespace smemsim
