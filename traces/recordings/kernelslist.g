MemcpyHtoD,0x00007fab00000000,8192
kernel-1.traceg
kernel-2.trace
