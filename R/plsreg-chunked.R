#' PLS for data larger than memory
#'
#' Reads each chunk once, reduces it to means and cross-products, and from
#' those fits and validates exactly the model that [plsreg()] would give on all
#' the rows. It suits very many rows of up to a few thousand columns. Any
#' failure stops the fit with an error that names the chunk.
#'
#' @section Folds:
#' | `cv` | Folds |
#' |---|---|
#' | `NULL` (10), or a number | Chunks dealt to that many folds in turn; rows if chunks are fewer |
#' | A vector | A fold label for each chunk |
#' | [cv_kfold()], [cv_blocks()], [cv_forward()], [cv_loo()] | That scheme, once, on whole chunks |
#' | [cv_venetian()] | The stacked rows dealt in turn |
#'
#' If `read()` also returns `fold`, a label for each row, that decides. Folds of
#' whole chunks are the more honest where neighbouring rows are alike.
#'
#' @section Workers:
#' With future.apply installed, your [future::plan()] decides where chunks are
#' read: in this process, on local workers or on a cluster. Workers need
#' briskpls, receive only `chunks[[i]]` and `read`, and use one thread each.
#' Results are merged in the chunks' order, a few for each worker at a time.
#' The first chunk with rows is read alone, since it fixes the columns. From
#' 32 chunks for each worker on, up to 8 travel together, and if their worker
#' dies the error names them all.
#'
#' @inheritSection summarize_chunk What a summary cannot give
#' @inheritParams summarize_chunk
#' @param chunks A vector or list, such as file names.
#' @param read A function that takes `chunks[[i]]` and returns `list(x, y)`,
#'   with `x` and `y` as for [plsreg()], and optionally `weights` and `fold`.
#'   Columns are matched by name; a factor must list all its levels in the first
#'   chunk.
#' @param cv The folds, as below.
#' @param ... Must be empty.
#' @return A model, as from [plsreg()]. `fit$summary` lets you add rows later;
#'   see [summarize_chunk()].
#' @examples
#' chunks <- split(1:215, rep(1:10, length.out = 215))
#' read <- function(rows) list(x = tecator$spectra[rows, ], y = tecator$fat[rows])
#' plsreg_chunked(chunks, read, prep = prep_snv())
#' @export
plsreg_chunked <- function(
  chunks,
  read,
  ncomp = NULL,
  ...,
  max_ncomp = NULL,
  select = "min",
  q2_limit = 0.0975,
  cv = NULL,
  prep = NULL,
  center = TRUE,
  scale = TRUE,
  scale_y = scale,
  method = "auto",
  na_action = "fail"
) {
  check_dots(...)
  if (
    missing(chunks) ||
      !is.vector(unclass(chunks)) && !is.factor(chunks) ||
      length(chunks) == 0L ||
      is.data.frame(chunks)
  ) {
    stop_input("`chunks` must be a vector or list with an element for each chunk.")
  }
  if (missing(read) || !is.function(read)) {
    stop_input("`read` must be a function that returns `list(x, y)` for one chunk.")
  }
  check_choice(na_action, "na_action", c("fail", "omit"))
  spec <- summary_spec(environment())
  spec$cv <- NULL
  layout <- chunk_layout(cv, length(chunks))
  job <- list(prep = row_wise_steps(prep), na_action = na_action, row_folds = layout$row_folds)
  summary <- summarize_chunks(chunks, read, layout$folds, job)
  if (layout$forward) {
    summary$folds <- summary$folds[order(as.numeric(names(summary$folds)))]
  }
  label <- if (!isTRUE(summary$has_own_folds)) sprintf(layout$label, length(summary$folds))
  fit_summary(summary, spec, stored_call(match.call(), "plsreg_chunked"), label, layout$forward)
}

# Each chunk's fold or, for folds of rows, their number.
chunk_layout <- function(cv, count) {
  scheme <- as_scheme(cv %||% 10L)
  is_number <- is.null(cv) || is_number(cv)
  if (scheme$kind == "venetian" || (is_number && count < scheme$k) || count == 1L) {
    k <- if (scheme$kind %in% c("venetian", "kfold")) {
      scheme$k
    } else {
      stop_input("This `cv` needs at least 2 chunks.")
    }
    return(list(row_folds = k, forward = FALSE, label = "%d venetian-blind folds of rows"))
  }
  if (scheme$repeats > 1L) {
    stop_input("One pass over the chunks cannot repeat the folds.")
  }
  for (name in c("labels", "strata")[lengths(scheme[c("labels", "strata")]) > 0L]) {
    if (length(scheme[[name]]) != count || anyNA(scheme[[name]])) {
      stop_input("`cv` must have a value for each of the ", counted(count, "chunk"), ".")
    }
  }
  scheme$kind <- if (is_number) "venetian" else scheme$kind
  scheme$k <- min(scheme$k, count)
  forward <- scheme$kind == "forward"
  list(
    folds = scheme$labels %||% c(unit_folds(scheme, count, scheme$strata)),
    forward = forward,
    label = paste0(
      "%d folds of whole chunks",
      if (forward) ", each predicted from the earlier ones"
    )
  )
}

chunk_name <- function(chunks, index) {
  chunk <- chunks[[index]]
  name <- if (is.atomic(chunk) && length(chunk) == 1L) format(chunk) else names(chunks)[index]
  paste0(
    "chunk ",
    index,
    if (isTRUE(nzchar(name) && name != index)) paste0(" (", quoted(name), ")")
  )
}

# Runs on a worker. An error comes back as a value, so that the caller can name the chunk.
summarize_task <- function(task, read, job) {
  if (job$on_worker) {
    # BLAS's threads cannot be limited from here, so the package's own kernels do the work.
    old <- options(briskpls.threads = 1L, briskpls.tuning = list(tuned_blas = FALSE))
    on.exit(options(old))
  }
  tryCatch(
    {
      rows <- read(task$chunk)
      if (
        !is.list(rows) ||
          is.data.frame(rows) ||
          length(rows) < 2L ||
          !all(names(rows) %in% c("x", "y", "weights", "fold", ""))
      ) {
        stop_input("`read()` must return `list(x, y)`, not ", described(rows), ".")
      }
      unnamed <- which(!nzchar(names(rows) %||% character(length(rows))))
      names(rows)[unnamed] <- setdiff(c("x", "y"), names(rows))[seq_along(unnamed)]
      fold <- rows$fold %||% task$fold %||% rep_len(seq_len(job$row_folds), NROW(rows$x))
      summary <- summarize_chunk(
        rows$x,
        rows$y,
        fold,
        if (is.null(job$like)) job$prep,
        rows$weights,
        job$na_action,
        job$like
      )
      traits <- if (NROW(rows$x) > 0L) {
        c(fold = !is.null(rows$fold), weights = !is.null(rows$weights))
      }
      list(summary = summary, rows = NROW(rows$x), traits = traits)
    },
    error = function(cause) list(failure = conditionMessage(cause))
  )
}

count_workers <- function() {
  uses_future <- requireNamespace("future.apply", quietly = TRUE) &&
    !inherits(future::plan(), "sequential")
  if (uses_future) future::nbrOfWorkers() else 0L
}

run_tasks <- function(chunks, indices, folds, read, job) {
  tasks <- lapply(indices, function(index) list(chunk = chunks[[index]], fold = folds[index]))
  if (!job$on_worker) {
    return(lapply(tasks, summarize_task, read, job))
  }
  shares <- unname(index_chunks(length(tasks), job$share))
  results <- withCallingHandlers(
    future.apply::future_lapply(
      lapply(shares, function(share) tasks[share]),
      summarize_share,
      read,
      job,
      future.seed = NULL,
      future.chunk.size = 1L,
      future.label = "briskpls-%d"
    ),
    error = function(cause) {
      message <- conditionMessage(cause)
      place <- as.integer(sub(
        "briskpls-",
        "",
        regmatches(message, regexpr("briskpls-[0-9]+", message))
      ))
      lost <- vapply(
        if (length(place) == 1L) indices[shares[[place]]] else indices,
        chunk_name,
        "",
        chunks = chunks
      )
      stop_input(
        "A worker failed on ",
        listed(lost, 16L, "or"),
        ", so there is no model.",
        parent = cause
      )
    }
  )
  do.call(c, results)
}

summarize_share <- function(tasks, read, job) lapply(tasks, summarize_task, read, job)

summarize_chunks <- function(chunks, read, folds, job) {
  workers <- count_workers()
  job$on_worker <- workers > 0L
  progress <- new_progress("Reading chunks")
  state <- list(total = new_moments(), rows = 0)
  done <- 0L
  while (done < length(chunks)) {
    job$like <- if (!is.null(state$total$blueprint)) new_moments(state$total)
    fold_count <- job$row_folds %||% length(unique(folds))
    check_memory(
      fold_count * sum(job$like$blueprint$width)^2,
      "The cross-products",
      "Use fewer folds."
    )
    size <- wave_size(job, workers)
    # Each trip to a worker costs about a tenth of a second, so many chunks travel in shares.
    job$share <- max(1L, min(length(chunks) %/% 16L, size) %/% max(1L, workers))
    indices <- done + seq_len(min(length(chunks) - done, size))
    results <- run_tasks(chunks, indices, folds, read, job)
    for (k in seq_along(indices)) {
      state <- add_result(state, results[[k]], chunk_name(chunks, indices[k]), job$row_folds)
    }
    done <- done + length(indices)
    progress(done / length(chunks))
  }
  state$total$has_own_folds <- state$traits[["fold"]]
  state$total
}

# Enough chunks to keep the workers busy, while their results stay within about 200 MB.
wave_size <- function(job, workers) {
  if (is.null(job$like) || workers == 0L) {
    return(1L)
  }
  workers <- min(workers, 256L)
  workers *
    max(1L, min(8L, 2.5e7 %/% (workers * job$like$blueprint$width^2 * (job$row_folds %||% 1L))))
}

add_result <- function(state, result, name, row_folds) {
  if (!is.null(result$failure)) {
    stop_input("Cannot use ", name, ", so there is no model.\n", result$failure)
  }
  state$traits <- state$traits %||% result$traits
  differs <- which(result$traits != state$traits)
  if (length(differs) > 0L) {
    stop_input(
      "`read()` returns `",
      names(differs)[1L],
      "` for some chunks only; ",
      name,
      " differs from the first."
    )
  }
  summary <- result$summary
  # Each chunk dealt its rows from fold 1; the stacked rows go on where the last chunk ended.
  if (!is.null(row_folds) && isFALSE(result$traits[["fold"]]) && length(summary$folds) > 0L) {
    names(summary$folds) <- (as.integer(names(summary$folds)) + state$rows - 1) %% row_folds + 1
  }
  state$total <- merge_two(state$total, summary)
  state$rows <- state$rows + result$rows
  state
}
