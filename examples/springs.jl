# The rule of `simulation.rs`: beads that are joined by springs, with both ends held.

const STIFFNESS = 1.0
const FRICTION = 0.002

function step!(positions, velocities, masses, time_step)
    for i in 2:length(positions)-1
        stretch = positions[i-1] - 2positions[i] + positions[i+1]
        force = STIFFNESS * stretch - FRICTION * velocities[i]
        velocities[i] += time_step * force / masses[i]
    end
    positions .+= time_step .* velocities
end
