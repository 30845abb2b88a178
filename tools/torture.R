# Replays recorded calls into C with garbage collected at every allocation, and checks that no
# result changes. It runs in a process of its own, since each collection walks the whole heap.
package <- asNamespace("briskpls")
calls <- readRDS(commandArgs(trailingOnly = TRUE))
for (call in calls) {
  call <- as.call(c(.Call, list(package[[call[[1]]]]), call[-1]))
  expected <- eval(call)
  gctorture(TRUE)
  result <- eval(call)
  gctorture(FALSE)
  stopifnot(identical(result, expected))
}
cat(length(calls), "calls agree under gctorture\n")
