//! A tensor that is being learned.

use burn::optim::{AdamW, AdamWConfig, AdamWState, Optimizer};
use burn::tensor::{Gradients, Tensor};

pub struct Parameter {
    /// On an autodiff device, tracked.
    value: Tensor<2>,
    optimiser: AdamW,
    state: Option<AdamWState<2>>,
    non_negative: bool,
}

impl Parameter {
    pub fn new(value: Tensor<2>, weight_decay: f32) -> Self {
        let optimiser = AdamWConfig::new()
            .with_weight_decay(weight_decay)
            .with_epsilon(1e-8)
            .build();
        Self {
            value: value.autodiff().require_grad(),
            optimiser,
            state: None,
            non_negative: false,
        }
    }

    /// Clips it at zero after every step.
    pub fn non_negative(self) -> Self {
        Self {
            non_negative: true,
            ..self
        }
    }

    pub fn tracked(&self) -> Tensor<2> {
        self.value.clone()
    }

    pub fn untracked(&self) -> Tensor<2> {
        self.value.clone().inner()
    }

    /// One step of Adam, if the loss depended on it.
    pub fn step(&mut self, gradients: &mut Gradients, rate: f32) {
        let Some(gradient) = self.value.grad_remove(gradients) else {
            return;
        };
        let (mut value, state) =
            self.optimiser
                .step(rate.into(), self.untracked(), gradient, self.state.take());
        if self.non_negative {
            value = value.clamp_min(0.0);
        }
        self.value = value.autodiff().require_grad();
        self.state = state;
    }
}
