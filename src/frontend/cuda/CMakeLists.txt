# The stages, in order: parse, decode (into program) and assemble for PTX, or machine for a listing; then execute.
# launch ties them to the user's options, and source finds declarations in the CUDA text.
smemsim_library(cuda
  SOURCES
    cuda_input.cpp
    parse/body.cpp parse/constant.cpp parse/lexer.cpp parse/module.cpp parse/term.cpp parse/type.cpp
    parse/call_stacks.cpp parse/variable.cpp
    program/command_statements.cpp program/computation.cpp program/flow.cpp program/real.cpp program/retry_loops.cpp
    program/hoisted_loads.cpp
    decode/access.cpp decode/arithmetic.cpp decode/call.cpp decode/collective.cpp decode/decode.cpp decode/fragment.cpp
    decode/commands.cpp decode/names.cpp decode/other.cpp decode/special.cpp decode/symbols.cpp decode/written.cpp
    assemble/assemble.cpp assemble/atomics.cpp assemble/counted_loop.cpp assemble/dead_code.cpp assemble/draft.cpp
    assemble/loads.cpp assemble/rotate.cpp assemble/stores.cpp assemble/unroll.cpp assemble/unroll_choice.cpp assemble/value_graph.cpp
    assemble/values.cpp
    machine/attributes.cpp machine/code.cpp machine/field.cpp machine/listing.cpp machine/section_data.cpp
    machine/control.cpp machine/decode.cpp machine/emitter.cpp machine/environment.cpp machine/launch_state.cpp
    machine/parameters.cpp machine/scheduling.cpp
    machine/access.cpp machine/bits.cpp machine/collective.cpp machine/conversion.cpp machine/copies.cpp
    machine/engines.cpp machine/integer.cpp machine/real.cpp machine/unknown.cpp
    execute/access.cpp execute/cluster_barrier.cpp execute/counterpart.cpp execute/exchange.cpp execute/mbarriers.cpp
    execute/compute.cpp execute/convergence.cpp
    execute/commands.cpp execute/tensor_maps.cpp execute/unsized_copies.cpp
    execute/memory.cpp execute/polls.cpp execute/ptx_steps.cpp execute/step_writer.cpp
    execute/run.cpp execute/turns.cpp execute/uncertainty.cpp execute/unmodelled.cpp execute/warp.cpp
    execute/warp_state.cpp execute/warp_waits.cpp execute/marks.cpp execute/tracked_access.cpp execute/tracker.cpp
    launch/arguments.cpp launch/buffer.cpp launch/kernel_choice.cpp launch/launched_kernel.cpp
    launch/macros.cpp launch/options.cpp launch/shape.cpp
    launch/buffer_file.cpp launch/buffer_text.cpp launch/npy.cpp launch/option_files.cpp
    launch/chosen_code.cpp launch/targets.cpp
    launch/device_memory.cpp launch/parameter_use.cpp launch/signature.cpp
    source/declarator.cpp source/source_code.cpp source/source_files.cpp source/tokens.cpp source/values.cpp
    toolkit/compiler.cpp toolkit/cubin.cpp toolkit/fat_binary.cpp toolkit/tool.cpp
  PUBLIC smemsim_common
  PRIVATE fmt::fmt)
# Every instruction that a kernel executes passes through these.
smemsim_hot_sources(program/computation.cpp execute/access.cpp execute/compute.cpp execute/memory.cpp execute/warp.cpp
  execute/warp_state.cpp execute/marks.cpp execute/tracked_access.cpp)
