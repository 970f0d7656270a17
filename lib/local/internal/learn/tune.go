package learn

// T holds the settings of training.
var T = struct {
	Pad, Epochs, Keep, MixEpochs, Buckets                                 int
	Rate, Smooth, Floor, Cap, CatBest, MixRate, MixDecay, CatWeight, Bare float32
}{Pad: 30, Epochs: 8, Keep: 160, MixEpochs: 20, Buckets: 1 << 16,
	Rate: 1, Smooth: 4, Floor: 0.2, Cap: 9, CatBest: 0.5, MixRate: 0.02, MixDecay: 5, CatWeight: 0.5, Bare: 3}
