# Fits camera.csv with bayesm's default prior. Arguments: the file, the iterations, and a folder for the results.
library(bayesm)
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[1])
iterations <- as.integer(arguments[2])
attributes <- setdiff(names(rows), c("respondent", "task", "alternative", "none", "chosen"))
people <- lapply(split(rows, rows$respondent), function(own) {
  list(y = own$alternative[own$chosen == 1], X = as.matrix(own[attributes]))
})

set.seed(1)
# Neighbouring iterations are nearly the same, so thinning loses no effective samples and saves memory.
seconds <- system.time(fit <- rhierMnlRwMixture(
  Data = list(p = max(rows$alternative), lgtdata = people),
  Prior = list(ncomp = 1),
  Mcmc = list(R = iterations, keep = 5, nprint = 0)
))[["elapsed"]]

kept <- seq(iterations / 5 / 5 + 1, iterations / 5)
means <- t(sapply(fit$nmix$compdraw[kept], function(draw) draw[[1]]$mu))
partworths <- apply(fit$betadraw[, , kept], c(1, 2), mean)
colnames(means) <- colnames(partworths) <- attributes
write.csv(means, file.path(arguments[3], "means.csv"), row.names = FALSE)
write.csv(cbind(respondent = names(people), partworths), file.path(arguments[3], "partworths.csv"), row.names = FALSE)
writeLines(format(seconds), file.path(arguments[3], "seconds"))
