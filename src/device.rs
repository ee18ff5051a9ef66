//! Burn devices, and plain data to and from them.

use burn::tensor::{DType, Device, Tensor, TensorData};

use crate::error::{Error, Result};

/// The CPU: Burn's `flex` backend, or `ndarray` where only that feature is on.
///
/// Prefer this to `Device::default()`, which takes any GPU backend that some crate in the build
/// has enabled, and panics where there is no adapter.
#[cfg(any(feature = "flex", feature = "ndarray"))]
pub fn cpu() -> Device {
    cfg_select! {
        feature = "flex" => Device::flex(),
        _ => ndarray(),
    }
}

/// Burn's `ndarray` backend. It is much slower than [`cpu`].
#[cfg(feature = "ndarray")]
#[allow(deprecated, reason = "supported for as long as Burn has it")]
pub fn ndarray() -> Device {
    Device::ndarray()
}

/// The best GPU that wgpu can reach.
///
/// # Errors
/// [`Error::Device`] where there is no adapter, or the `wgpu` feature is off.
pub fn gpu() -> Result<Device> {
    #[cfg(feature = "wgpu")]
    {
        use burn::tensor::{DeviceKind, DeviceType};
        static FOUND: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
        if *FOUND.get_or_init(|| !Device::enumerate(DeviceType::Wgpu).is_empty()) {
            return Ok(Device::wgpu(DeviceKind::DefaultDevice));
        }
    }
    Err(Error::Device(match cfg!(feature = "wgpu") {
        true => "no GPU was found; check its driver, or use the CPU".into(),
        false => "no GPU support in this build; enable sartor's `wgpu` feature".into(),
    }))
}

/// Whether the crate's own CPU kernels stand in for this device's tensor operations.
pub(crate) fn is_native(device: &Device) -> bool {
    cfg_select! {
        feature = "flex" => device.clone().without_autodiff() == Device::flex(),
        _ => { let _ = device; false }
    }
}

/// An `f32` tensor, whatever the device's default type.
pub(crate) fn upload<const D: usize>(
    values: Vec<f32>,
    shape: [usize; D],
    device: &Device,
) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), (device, DType::F32))
}

pub(crate) fn download<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>> {
    tensor
        .try_into_vec_as()
        .map_err(|cause| Error::Device(format!("the device failed: {cause}")))
}
