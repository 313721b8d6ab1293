//! A rapier world that can be part of a `Simulation`'s state.
//!
//! rapier's own `PhysicsWorld` cannot be cloned. This holds the same sets, which remember contacts
//! and sleep from one step to the next, and leaves out the pipeline, which is only scratch memory.

use rapier2d::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Physics {
    pub(crate) bodies: RigidBodySet,
    colliders: ColliderSet,
    islands: IslandManager,
    broad_phase: DefaultBroadPhase,
    narrow_phase: NarrowPhase,
    impulse_joints: ImpulseJointSet,
    multibody_joints: MultibodyJointSet,
    soft_bodies: SoftBodySet,
}

impl Physics {
    pub(crate) fn insert(
        &mut self,
        body: RigidBodyBuilder,
        collider: ColliderBuilder,
    ) -> RigidBodyHandle {
        let handle = self.bodies.insert(body);
        self.colliders
            .insert_with_parent(collider, handle, &mut self.bodies);
        handle
    }

    pub(crate) fn remove(&mut self, handle: RigidBodyHandle) {
        self.bodies.remove(
            handle,
            &mut self.islands,
            &mut self.colliders,
            &mut self.impulse_joints,
            &mut self.multibody_joints,
            &mut self.soft_bodies,
            true,
        );
    }

    /// The view is from above, so there is no gravity.
    pub(crate) fn step(&mut self, seconds: f32) {
        let parameters = IntegrationParameters {
            dt: seconds,
            ..IntegrationParameters::default()
        };
        PhysicsPipeline::new().step(
            Vector::ZERO,
            &parameters,
            &mut self.islands,
            &mut self.broad_phase,
            &mut self.narrow_phase,
            &mut self.bodies,
            &mut self.colliders,
            &mut self.impulse_joints,
            &mut self.multibody_joints,
            &mut self.soft_bodies,
            &mut CCDSolver::new(),
            &(),
            &(),
        );
    }

    /// How hard two bodies pushed on each other in the last step.
    pub(crate) fn impulse_between(&self, first: RigidBodyHandle, second: RigidBodyHandle) -> f32 {
        let collider = |body: RigidBodyHandle| self.bodies[body].colliders()[0];
        self.narrow_phase
            .contact_pair(collider(first), collider(second))
            .map_or(0.0, ContactPair::total_impulse_magnitude)
    }
}
