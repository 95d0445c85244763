import { behaviourOn } from '../support/newer/behaviour.ts'

await behaviourOn(4, '0.2')
