package gitrepo

import "golang.org/x/sys/windows"

// ownedByAnother reports whether a path belongs to neither this user, the administrators nor the system.
func ownedByAnother(path string) bool {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil || descriptor == nil {
		return true
	}
	owner, _, err := descriptor.Owner()
	if err != nil || owner == nil {
		return true
	}
	if owner.IsWellKnown(windows.WinBuiltinAdministratorsSid) || owner.IsWellKnown(windows.WinLocalSystemSid) {
		return false
	}
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	return err != nil || !owner.Equals(user.User.Sid)
}
