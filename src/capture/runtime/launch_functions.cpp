// Kernels: their registration, attributes, occupancy and launches; and streams, events and graphs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "models/scheduler/residency.h"
#include "src/capture/runtime/runtime.h"
#include "src/frontend/common/kernel_name.h"
#include "src/sim/launch_limits.h"
#include "src/support/text.h"

namespace smemsim::capture {
namespace {

using cuda::volume;

/// The blocks that a cluster may have on any chip with clusters.
constexpr unsigned kPortableCluster = 8;

/// Calls `use` with the kernel that the argument at `position` stands for.
template <std::size_t position, Result (*use)(Runtime&, const Call&, DeviceKernel&)>
Result with_kernel(Runtime& runtime, const Call& call) {
  try {
    DeviceKernel* const kernel = runtime.modules.kernel(call[position]);
    return kernel == nullptr ? kInvalidKernel : use(runtime, call, *kernel);
  } catch (const InputError& error) {
    runtime.left_out.insert(std::string("a kernel that could not be read: ") + error.what());
    runtime.memory.lose_all("a launch that was left out may have written it");
    return kInvalidKernel;
  }
}

Result list_parameters(Runtime& runtime, const Call& call, DeviceKernel& kernel) {
  ParameterSizes sizes{};
  std::size_t count = 0;
  std::uint64_t bytes = 0;
  for (const cuda::Variable& parameter : kernel.routine->parameters) {
    bytes += parameter.bytes;
    if (count == kMostParameters || bytes > kMostArgumentBytes)
      throw InputError(
          fmt::format("a capture takes kernels with up to {}", counted(kMostParameters, "parameter")));
    sizes[count++] = parameter.bytes;
  }
  return succeed_with(runtime, call[1], sizes);
}

unsigned most_threads(const Parameters& chip, const DeviceKernel& kernel) {
  const cuda::LaunchRules& rules = kernel.routine->rules;
  const std::uint64_t warps = std::min(warps_with_registers(chip.sm, kernel.registers), chip.sm.max_warps);
  return std::min({warps * kWarpSize, std::uint64_t{chip.launch.max_threads},
                   rules.largest_block ? volume(*rules.largest_block) : kUnlimited});
}

unsigned blocks_on_sm(const Parameters& chip, const DeviceKernel& kernel, std::uint64_t threads,
                      std::uint64_t dynamic_shared) {
  if (threads == 0 || threads > most_threads(chip, kernel) || dynamic_shared > kernel.dynamic_shared_limit())
    return 0;
  return resident_blocks(chip, {.warps = static_cast<unsigned>((threads + kWarpSize - 1) / kWarpSize),
                                .shared_bytes = kernel.static_shared + dynamic_shared,
                                .barriers = kernel.barriers,
                                .registers = kernel.registers});
}

/// Why a GPU would refuse the launch; empty if it would not.
std::string obstacle_to(const Parameters& chip, const DeviceKernel& kernel, const LaunchRequest& launch) {
  if (std::ranges::count(launch.grid, 0) + std::ranges::count(launch.block, 0) != 0)
    return "its grid or block is empty";
  const std::uint64_t cluster_blocks = volume(launch.cluster) > 1 ? volume(launch.cluster) : 0;
  const KernelInfo info{.name = kernel.name,
                        .file = {},
                        .extents = LaunchExtents{launch.block, launch.grid, cluster_blocks},
                        .code = {.target = kernel.text().target_name, .registers = kernel.registers}};
  if (std::string reason = reason_to_refuse(chip, info); !reason.empty()) return reason;
  if (const auto bound = kernel.routine->rules.largest_block; bound && volume(launch.block) > volume(*bound))
    return "its block is larger than its __launch_bounds__ allow";
  if (launch.dynamic_shared > kernel.dynamic_shared_limit()) {
    return fmt::format(
        "it asks for {} of dynamic shared memory, and cudaFuncSetAttribute has not allowed more than {}",
        counted(launch.dynamic_shared, "byte"), grouped(kernel.dynamic_shared_limit()));
  }
  for (std::size_t axis = 0; axis < launch.grid.size(); ++axis) {
    if (launch.grid[axis] % std::max(launch.cluster[axis], 1U) != 0)
      return "its grid is no multiple of its cluster";
  }
  const std::uint64_t on_sm = blocks_on_sm(chip, kernel, volume(launch.block), launch.dynamic_shared);
  if (launch.is_cooperative != 0 && chip.board.sms != 0 && volume(launch.grid) > on_sm * chip.board.sms)
    return "it is cooperative, and its blocks do not all fit on the chip at once";
  return {};
}

Result launch(Runtime& runtime, const Call& call) {
  LaunchRequest request;
  call.payload.copy(reinterpret_cast<char*>(&request), sizeof request);
  const DeviceKernel* const kernel = runtime.modules.kernel(request.function);
  if (kernel == nullptr) return kInvalidKernel;
  if (request.cluster == Dim3{} && !kernel->routine->rules.cluster) request.cluster = kernel->cluster;
  if (const std::string obstacle = obstacle_to(runtime.chip, *kernel, request); !obstacle.empty()) {
    runtime.notes.insert(fmt::format("a launch of {} failed, as it would on {}: {}",
                                     plain_kernel_name(kernel->name), runtime.chip.name, obstacle));
    return kInvalidValue;
  }
  return runtime.submit(request.stream,
                        [&runtime, kernel, request, arguments = call.payload.substr(sizeof request)] {
                          runtime.recorder.record(*kernel, request, arguments);
                          return kSuccess;
                        });
}

Result get_attributes(Runtime& runtime, const Call& call, DeviceKernel& kernel) {
  struct Attributes {
    std::uint64_t static_shared = 0, constant_bytes = 0, local_bytes = 0;
    std::uint32_t most_threads = 0, registers = 0, ptx_target = 0, target = 0, caches_in_l1 = 0;
    std::uint32_t most_dynamic_shared = 0;
    std::int32_t carveout = -1;
    std::uint32_t needs_cluster = 0;
    Dim3 cluster{};
    std::array<std::uint32_t, 19> rest{};
  };
  return succeed_with(runtime, call[0],
                      Attributes{.static_shared = kernel.static_shared,
                                 .most_threads = most_threads(runtime.chip, kernel),
                                 .registers = kernel.registers,
                                 .ptx_target = (kernel.code->ptx ? *kernel.code->ptx : kernel.text()).target,
                                 .target = kernel.text().target,
                                 .most_dynamic_shared = kernel.dynamic_shared_limit(),
                                 .needs_cluster = kernel.routine->rules.needs_cluster,
                                 .cluster = kernel.cluster});
}

/// The other attributes are hints.
Result set_attribute(Runtime& runtime, const Call& call, DeviceKernel& kernel) {
  constexpr std::uint32_t kMostDynamicShared = 8;
  constexpr std::uint32_t kClusterWidth = 11;
  const std::uint32_t attribute = call[1];
  const std::uint32_t value = call[2];
  if (attribute - kClusterWidth < kernel.cluster.size()) {
    for (std::uint32_t& size : kernel.cluster) size = std::max(size, 1U);
    kernel.cluster[attribute - kClusterWidth] = value;
  }
  if (attribute != kMostDynamicShared) return kSuccess;
  if (std::uint64_t{value} + kernel.static_shared <= runtime.chip.sm.block_shared_bytes) {
    kernel.most_dynamic_shared = value;
    return kSuccess;
  }
  runtime.notes.insert(fmt::format(
      "cudaFuncSetAttribute failed for {}, as it would on {}: a block has at most {} of shared memory",
      plain_kernel_name(kernel.name), runtime.chip.name,
      counted(runtime.chip.sm.block_shared_bytes, "byte")));
  return kInvalidValue;
}

Result count_blocks(Runtime& runtime, const Call& call, DeviceKernel& kernel) {
  return succeed_with(runtime, call[0], blocks_on_sm(runtime.chip, kernel, call.integer(2), call[3]));
}

Result find_dynamic_shared(Runtime& runtime, const Call& call, DeviceKernel& kernel) {
  std::uint64_t bytes = 0;
  for (std::uint64_t step = kMaxSharedBytes; step != 0; step /= 2) {
    if (blocks_on_sm(runtime.chip, kernel, call.integer(3), bytes + step) >=
        static_cast<unsigned>(call.integer(2)))
      bytes += step;
  }
  return succeed_with(runtime, call[0], bytes);
}

Result count_clusters(Runtime& runtime, const Call& call, DeviceKernel& kernel) {
  const auto config = runtime.host.get<LaunchConfig>(call[2]);
  std::uint64_t blocks = volume(kernel.cluster);
  for (unsigned i = 0; i < config.attribute_count; ++i) {
    const auto attribute = runtime.host.get<LaunchAttribute>(reinterpret_cast<Address>(config.attributes) +
                                                             i * sizeof(LaunchAttribute));
    if (attribute.id == LaunchAttribute::kClusterDimension) blocks = volume(attribute.value);
  }
  runtime.notes.insert(call.name +
                       " answered as if a cluster could use any SMs; a GPU may hold fewer clusters");
  const std::uint64_t on_sm = blocks_on_sm(runtime.chip, kernel, volume(config.block), config.dynamic_shared);
  return succeed_with<std::int32_t>(runtime, call[0],
                                    on_sm * runtime.chip.board.sms / std::max<std::uint64_t>(blocks, 1));
}

Result make_handle(Runtime& runtime, const Call& call) {
  return succeed_with(runtime, call[0], runtime.new_handle());
}

Result add_graph(Runtime& runtime, Address result, std::vector<Runtime::Work> work) {
  const Address handle = runtime.new_handle();
  runtime.graphs[handle] = std::move(work);
  return succeed_with(runtime, result, handle);
}

Result end_graph(Runtime& runtime, const Call& call) {
  auto graph = std::exchange(runtime.open_graph, std::nullopt);
  return graph ? add_graph(runtime, call[1], std::move(graph->second)) : kInvalidValue;
}

Result launch_graph(Runtime& runtime, const Call& call) {
  for (const Runtime::Work& work : runtime.graphs[call[0]]) runtime.submit(call[1], work);
  if (runtime.has_unseen_nodes) {
    runtime.left_out.insert("the nodes of graphs that were not recorded from a stream");
    runtime.memory.lose_all("a node of a graph, which was not captured, may have written it");
  }
  return kSuccess;
}

/// The stand-in calls the function if this succeeds.
Result admit_host_function(Runtime& runtime, const Call& call) {
  runtime.memory.synchronize();
  if (!runtime.is_in_graph(call[0])) return kSuccess;
  runtime.notes.insert("host functions in graphs were not called");
  return std::numeric_limits<std::int32_t>::max();
}

Result add_variable(Runtime& runtime, const Call& call) {
  runtime.modules.add_variable(call[0], call[1], call[3], call[5], call.name == "__cudaRegisterManagedVar");
  return kSuccess;
}

std::vector<Function> kernel_functions() {
  return {
      {"__cudaRegisterFatBinary",
       [](Runtime& r, const Call& c) {
         r.modules.add_module(c[0]);
         return c[0];
       }},
      {"__cudaRegisterFunction",
       [](Runtime& r, const Call& c) -> Result {
         r.modules.add_kernel(c[0], c[1], c[3]);
         return kSuccess;
       },
       Habit::kPost},
      {"__cudaRegisterVar", add_variable, Habit::kPost},
      {"__cudaRegisterManagedVar", add_variable},
      {"__cudaInitModule",
       [](Runtime& r, const Call& c) -> Result {
         r.modules.load(c[0]);
         return 1;
       }},
      {"__cudaGetKernel cudaGetKernel cudaGetFuncBySymbol",
       [](Runtime& r, const Call& c) { return succeed_with(r, c[0], c[1]); }},
      {kParametersCall, with_kernel<0, list_parameters>},
      {kLaunchCall, launch},
      {"cudaFuncGetAttributes", with_kernel<1, get_attributes>},
      {"cudaFuncSetAttribute cudaKernelSetAttributeForDevice", with_kernel<0, set_attribute>},
      {"cudaOccupancyMaxActiveBlocksPerMultiprocessor cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
       with_kernel<1, count_blocks>},
      {"cudaOccupancyAvailableDynamicSMemPerBlock", with_kernel<1, find_dynamic_shared>},
      {"cudaOccupancyMaxPotentialClusterSize",
       [](Runtime& r, const Call& c) {
         return succeed_with(r, c[0], std::min(r.chip.launch.max_cluster_blocks, kPortableCluster));
       }},
      {"cudaOccupancyMaxActiveClusters", with_kernel<1, count_clusters>},
      {"__cudaRegisterFatBinaryEnd __cudaRegisterHostVar __cudaRegisterUnifiedTable cudaFuncSetCacheConfig "
       "cudaFuncSetSharedMemConfig"},
  };
}

}  // namespace

std::vector<Function> launch_functions() {
  std::vector<Function> functions{
      {"cudaStreamCreate cudaStreamCreateWithFlags cudaStreamCreateWithPriority cudaEventCreate "
       "cudaEventCreateWithFlags",
       make_handle},
      {"cudaDeviceSynchronize cudaStreamSynchronize cudaEventSynchronize cudaStreamQuery cudaEventQuery "
       "cudaThreadSynchronize cuCtxSynchronize cuStreamSynchronize",
       [](Runtime& r, const Call&) -> Result {
         r.memory.synchronize();
         return kSuccess;
       },
       Habit::kPost},
      // One millisecond, so that programs can divide by it.
      {"cudaEventElapsedTime", [](Runtime& r, const Call& c) { return succeed_with(r, c[0], 1.0F); }},
      {"cudaStreamGetFlags cudaStreamGetPriority cudaStreamGetDevice",
       [](Runtime& r, const Call& c) { return succeed_with(r, c[1], 0); }},
      {"cudaLaunchHostFunc", admit_host_function},
      {"cudaStreamBeginCapture",
       [](Runtime& r, const Call& c) -> Result {
         r.open_graph = {c[0], {}};
         return kSuccess;
       }},
      {"cudaStreamIsCapturing cudaStreamGetCaptureInfo",
       [](Runtime& r, const Call& c) { return succeed_with<std::int32_t>(r, c[1], r.is_in_graph(c[0])); }},
      {"cudaStreamEndCapture", end_graph},
      {"cudaGraphCreate", make_handle},
      {"cudaGraphInstantiate cudaGraphInstantiateWithFlags cudaGraphInstantiateWithParams cudaGraphClone",
       [](Runtime& r, const Call& c) { return add_graph(r, c[0], r.graphs[c[1]]); }},
      {"cudaGraphExecUpdate",
       [](Runtime& r, const Call& c) {
         r.graphs[c[0]] = r.graphs[c[1]];
         return succeed_with(r, c[2], 0);
       }},
      {"cudaGraphLaunch", launch_graph},
      {"cudaGraphDestroy cudaGraphExecDestroy",
       [](Runtime& r, const Call& c) -> Result {
         r.graphs.erase(c[0]);
         return kSuccess;
       }},
      {"cudaEventRecord cudaEventRecordWithFlags cudaEventDestroy cudaStreamDestroy cudaStreamWaitEvent "
       "cudaStreamSetAttribute cudaGraphUpload cudaThreadExchangeStreamCaptureMode"},
  };
  std::ranges::copy(kernel_functions(), std::back_inserter(functions));
  return functions;
}

}  // namespace smemsim::capture
