/* Four functions of 64 bytes, linked at 0x10000, for the gmon.out in gmon/. It is never run. */
	.text
	.irp name, _start, solve, step, kernel
	.globl \name
	.type \name, %function
\name:	.skip 64
	.size \name, 64
	.endr
