import { useMutation } from "@tanstack/react-query";
import { host } from "../../api/host";
import { Button } from "../../ui/Button";
import { Card } from "../../ui/Card";
import { ErrorNotice } from "../../ui/Notice";
import { SettingSwitch } from "../../ui/SettingSwitch";
import { WithSettings } from "../../ui/WithSettings";
import { AwayCommand } from "./AwayCommand";

export function AwaySection() {
  const trial = useMutation({ mutationFn: () => host.notify("", "Belay", "This is how you will be told.") });
  return (
    <WithSettings>
      {({ away, permissions }) => (
        <Card title="While you are away">
          <SettingSwitch name="notifications" on={away.notifications} label="Notify me">
            Only when a session needs you, or its goal runs out of budget, stops or ends.
          </SettingSwitch>
          {away.notifications && (
            <div className="row">
              <Button busy={trial.isPending} onClick={() => trial.mutate()}>
                Send a test notification
              </Button>
            </div>
          )}
          <ErrorNotice error={trial.error} />
          <SettingSwitch name="keep_awake" on={away.keep_awake} label="Keep this computer awake">
            For as long as a goal runs. The display may still sleep, and closing the lid still suspends.
          </SettingSwitch>
          <SettingSwitch name="resume_goals" on={away.resume_goals} label="Resume interrupted goals when Belay starts">
            Those that a crash or a power cut left unfinished. They get your default permissions, now “{permissions}”,
            whatever they had before.
          </SettingSwitch>
          <AwayCommand saved={away.command} />
        </Card>
      )}
    </WithSettings>
  );
}
