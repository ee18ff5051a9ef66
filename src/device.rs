//! Burn devices, and plain data to and from them.

use burn::tensor::{DType, Device, Tensor, TensorData};
#[cfg(feature = "wgpu")]
use burn::tensor::{DeviceKind, DeviceType};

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

/// The best GPU that wgpu can reach. A software renderer does not count, because it is far slower
/// than [`cpu`]; ask for one with [`software_gpu`].
///
/// # Errors
/// [`Error::Device`] where there is no GPU, or the `wgpu` feature is off.
pub fn gpu() -> Result<Device> {
    #[cfg(feature = "wgpu")]
    {
        let software = Device::wgpu(DeviceKind::Cpu);
        if adapters().iter().any(|adapter| *adapter != software) {
            return Ok(Device::wgpu(DeviceKind::DefaultDevice));
        }
    }
    Err(missing("GPU"))
}

/// A renderer that runs wgpu's code on the CPU, such as Mesa's lavapipe. It is for testing the GPU
/// path on a machine that has no GPU.
///
/// # Errors
/// [`Error::Device`] where there is none, or the `wgpu` feature is off.
pub fn software_gpu() -> Result<Device> {
    #[cfg(feature = "wgpu")]
    {
        let software = Device::wgpu(DeviceKind::Cpu);
        if adapters().contains(&software) {
            return Ok(software);
        }
    }
    Err(missing("software renderer"))
}

/// Listing the adapters starts their drivers, so it is done once.
#[cfg(feature = "wgpu")]
fn adapters() -> &'static [Device] {
    static ADAPTERS: std::sync::OnceLock<Vec<Device>> = std::sync::OnceLock::new();
    ADAPTERS.get_or_init(|| Device::enumerate(DeviceType::Wgpu).into_vec())
}

fn missing(what: &str) -> Error {
    if cfg!(feature = "wgpu") {
        Error::Device(format!(
            "no {what} was found; check its driver, or use the CPU"
        ))
    } else {
        Error::Device("no GPU support in this build; enable sartor's `wgpu` feature".into())
    }
}

/// Whether the crate's own CPU kernels stand in for this device's tensor operations.
#[cfg_attr(not(feature = "flex"), allow(unused_variables))]
pub(crate) fn is_native(device: &Device) -> bool {
    cfg_select! {
        feature = "flex" => device.clone().without_autodiff() == Device::flex(),
        _ => false,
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
