template:
  bootstrap: 5

destination: site

reference:
  - title: Fit
    contents: [plsreg, pcreg, plsreg_kernel, kernel_rbf, plsreg_mixed, plsclass, orthogonalize, cv]
  - title: Before fitting
    contents: [prep_fit, prep_snv, prep_savgol, prep_log, split_rows]
  - title: Choose and test
    contents:
      [component_table, choose_ncomp, compare_models, nested_cv, perm_test, anova.briskpls, coef_test]
  - title: Predict and check
    contents: [predict.briskpls, assess, confusion_matrix, diagnose, slim]
  - title: Read a model
    contents:
      [print.briskpls, plot.briskpls, coef.briskpls, fitted.briskpls, x_scores, vip_scores,
       formula.briskpls, update.briskpls]
  - title: Data larger than memory
    contents: [plsreg_chunked, summarize_chunk]
  - title: Other packages
    contents: [tidiers, briskpls-parsnip, caret_model, pls-generics]
  - title: Example data
    contents: [tecator, cornell, linnerud]
