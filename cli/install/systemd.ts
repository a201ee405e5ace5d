import { homedir, userInfo } from 'node:os'
import { join } from 'node:path'
import { logsOutput, type Role, type ServiceManager, STOP_SECONDS } from './service-spec.ts'
import { mustRun, succeeds } from './system-command.ts'

const unit = (role: Role) => `hearthgate-${role}.service`
const systemctl = (...args: string[]) => mustRun('systemctl', '--user', ...args)

// systemd expands %x in every setting, and $X in a command's arguments, even within quotes.
const literal = (text: string) => text.replaceAll('%', '%%')
const quoted = (text: string) => `"${literal(text).replace(/["\\]/g, '\\$&')}"`
const argument = (text: string, index: number) => quoted(index ? text.replaceAll('$', '$$$$') : text)

/** A user's own service, which needs no root and runs tool servers with that user's rights. */
export const systemd: ServiceManager = {
  file: (role) => join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user', unit(role)),

  render: ({ role, command, folder, env }) => `[Unit]
Description=hearthgate ${role}

[Service]
ExecStart=${command.map(argument).join(' ')}
WorkingDirectory=${literal(folder)}/
Environment=${Object.entries(env)
    .map(([name, value]) => quoted(`${name}=${value}`))
    .join(' ')}
StandardOutput=${logsOutput(role) ? 'journal' : 'null'}
StandardError=journal
Restart=always
RestartSec=5
# Only hearthgate is asked to stop, so that its tool servers last until it has drained.
KillMode=mixed
TimeoutStopSec=${STOP_SECONDS}

[Install]
WantedBy=default.target
`,

  async start(role) {
    systemctl('daemon-reload')
    systemctl('enable', unit(role))
    systemctl('restart', unit(role))
    const when = succeeds('loginctl', '--no-ask-password', 'enable-linger')
      ? 'It starts with this machine.'
      : `It runs only while you are logged in. To start it with this machine: sudo loginctl enable-linger ${userInfo().username}`
    return `${when}\nIts log: journalctl --user -u ${unit(role)}`
  },

  stop: (role) => systemctl('disable', '--now', unit(role)),
}
