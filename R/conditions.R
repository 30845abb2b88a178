# Errors and messages. Their text is pasted, never interpolated, since it quotes users' labels.

stop_input <- function(..., hint = NULL, parent = NULL) {
  rlang::abort(c(paste0(...), i = hint), class = "briskpls_error", call = NULL, parent = parent)
}

# rlang::inform() takes longer than a small fit.
inform_user <- function(...) {
  notice <- simpleMessage(paste0(..., "\n"))
  class(notice) <- c("briskpls_message", class(notice))
  message(notice)
}

# Runs code that the user wrote, or that may reject their data, and classes its errors.
with_cause <- function(code, ...) {
  withCallingHandlers(code, error = function(cause) {
    if (!inherits(cause, "briskpls_error")) stop_input(..., parent = cause)
  })
}

quoted <- function(text) encodeString(as.character(text), quote = "\"")

listed <- function(items, most = 5L, last = "and") {
  count <- length(items)
  if (count > most) {
    return(paste0(paste(items[seq_len(most)], collapse = ", "), " and ", count - most, " more"))
  }
  if (count == 1L) items else paste(paste(items[-count], collapse = ", "), last, items[count])
}

# A whole number; format() takes a hundred times as long to set the commas.
with_commas <- function(count) {
  if (count < 1000) count else sprintf("%s,%03.0f", with_commas(count %/% 1000), count %% 1000)
}

counted <- function(count, noun, plural = paste0(noun, "s")) {
  paste(with_commas(count), if (count == 1) noun else plural)
}

described <- function(value) {
  if (is.null(value)) {
    "NULL"
  } else if (is.atomic(value) && length(value) == 1L && !is.object(value)) {
    if (is.character(value)) quoted(value) else format(value)
  } else {
    paste0("<", class(value)[1L], "> of length ", length(value))
  }
}

column_label <- function(names, index) {
  if (is.null(names) || is.na(names[index]) || !nzchar(names[index])) {
    paste("column", index)
  } else {
    paste("column", quoted(names[index]))
  }
}
