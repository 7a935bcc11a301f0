// Each participant is a speaker in the reference game, with an alpha of her own.
// docs/export.md has the commands.
functions {
  #include speaker.stanfunctions
}
data {
  int participants;
  array[participants, 3, 4] int counts;  // how often she gave each referent each utterance
}
parameters {
  real mu;  // the mean of log alpha
  real<lower=0> sigma;
  vector[participants] z;
}
transformed parameters {
  vector[participants] alpha = exp(mu + sigma * z);
}
model {
  mu ~ normal(0, 1);
  sigma ~ normal(0, 1);
  z ~ std_normal();
  for (p in 1:participants) {
    vector[12] chances = speaker_predict(alpha[p]);  // four utterances for each referent
    for (r in 1:3) counts[p, r] ~ multinomial(segment(chances, 4 * r - 3, 4));
  }
}
